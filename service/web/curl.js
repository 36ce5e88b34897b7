// The bar that shows, as a curl line, what the page just did.

import { hasToken } from "./token.js";

const dock = document.getElementById("curl");
const [line, copy] = dock.children;
let shownOn = null;

/** `saveAs` names a file for the answer, or for one `member` of it. The token is never shown. */
export function showCurl({ path, method, body, file, saveAs, member }) {
  const words = ["curl", quote(new URL(path, document.baseURI).href)];
  if (hasToken()) words.push('-H "Authorization: Bearer $KIBITZ_TOKEN"');
  if (file) {
    words.push("-F", quote(`file=@"${file.name.replace(/["\\]/g, "\\$&")}"`));
    words.push("--form-string", quote(`options=${JSON.stringify(body)}`));
  } else if (body) words.push("--json", quote(JSON.stringify(body)));
  else if (method) words.push("-X", method);
  if (member) words.push("| jq -j", `.${member}`);
  if (saveAs) words.push(member ? ">" : "-o", quote(saveAs));
  line.textContent = words.join(" ");
  copy.textContent = "Copy";
  dock.hidden = false;
  shownOn = location.hash;
}

/** For what a page loads, which must not hide the request that led to that page. */
export function offerCurl(call) {
  if (shownOn !== location.hash) showCurl(call);
}

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

copy.addEventListener("click", async () => {
  getSelection().selectAllChildren(line);
  try {
    await navigator.clipboard.writeText(line.textContent);
    copy.textContent = "Copied";
  } catch {
    copy.textContent = "Selected: press Ctrl+C"; // browsers keep the clipboard from plain HTTP
  }
});
