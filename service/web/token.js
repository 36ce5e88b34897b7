// The bearer token: asked for when the service wants one, and kept for this tab alone.

const KEY = "kibitz-token";
const dialog = document.getElementById("token");
const forget = document.getElementById("forget-token");
let asking = null;

export const hasToken = () => sessionStorage.getItem(KEY) !== null;

export function authorization() {
  if (!hasToken()) return {};
  const bytes = new TextEncoder().encode(sessionStorage.getItem(KEY)); // a header holds bytes
  return { Authorization: `Bearer ${String.fromCharCode(...bytes)}` };
}

/** Resolves once there is a token other than the refused one. Callers share one dialog. */
export async function askForToken(refused) {
  if (refused.Authorization !== authorization().Authorization) return;
  asking ??= showDialog().finally(() => (asking = null));
  await asking;
}

async function showDialog() {
  const input = dialog.querySelector("input");
  dialog.querySelector("[role=alert]").hidden = !hasToken();
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  const token = input.value.trim();
  input.value = "";
  if (!dialog.returnValue) throw new Error("This service needs a token.");
  sessionStorage.setItem(KEY, token);
  forget.hidden = false;
}

forget.hidden = !hasToken();
forget.addEventListener("click", () => {
  sessionStorage.removeItem(KEY);
  location.reload();
});
