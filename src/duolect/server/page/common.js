// What every part of the page shares. Text goes into the page only as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showProblem(error) {
  $("problem").textContent = error?.message ?? "";
}

// A GET without a body, or else a POST. Paths are relative, so a proxy may add a prefix.
export async function ask(path, body, signal) {
  const key = sessionStorage.getItem("key");
  const bytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));
  const headers = key ? { Authorization: `Bearer ${bytes(key)}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal }).catch(
    (error) => {
      throw signal?.aborted ? error : new Error("The server cannot be reached. Is it still running?");
    },
  );
  const content = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (response.ok && content) return content;
  if (key && [401, 403].includes(response.status)) $("unlock").hidden = false;
  const message = content?.error?.message ?? content?.error ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message), { isBusy: response.status === 429 });
}
