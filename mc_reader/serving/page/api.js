// Calls the server. Every failure is an Error whose message can be shown.

export const setToken = (token) => sessionStorage.setItem("token", token.trim());

// Browsers never send the part of an address after "#", so no log gets the token.
export function takeTokenFromAddress() {
  const token = location.hash.match(/^#token=([!-~]+)$/)?.[1];
  if (!token) return;
  setToken(token);
  history.replaceState(null, "", location.pathname);
}

export async function call(route, { query = {}, body, signal } = {}) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  let response, text;
  try {
    const method = body === undefined ? "GET" : "POST";
    response = await fetch(`${route}?${new URLSearchParams(query)}`, { method, headers, body, signal });
    text = await response.text();
  } catch {
    throw new Error("The server cannot be reached. Check that mc-reader serve is running, and try again.");
  }
  signal?.throwIfAborted();
  const reply = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : null;
  if (response.ok && reply) return reply;
  const { status } = response;
  const refused = status === 401 && (token ? "That is not the server's token." : "Enter the token to go on.");
  throw Object.assign(new Error(refused || reply?.error || `The server did not answer (status ${status}).`), { status });
}
