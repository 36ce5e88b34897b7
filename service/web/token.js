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

/** Whether there is now another token to try. Callers share one dialog. */
export async function askForToken(refused) {
  if (refused.Authorization !== authorization().Authorization) return true;
  asking ??= showDialog().finally(() => (asking = null));
  return asking;
}

async function showDialog() {
  const input = dialog.querySelector("input");
  dialog.querySelector("[role=alert]").hidden = !hasToken();
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  const token = input.value.trim();
  input.value = "";
  if (!dialog.returnValue) return false;
  sessionStorage.setItem(KEY, token);
  forget.hidden = false;
  return true;
}

forget.hidden = !hasToken();
forget.addEventListener("click", () => {
  sessionStorage.removeItem(KEY);
  location.reload();
});
