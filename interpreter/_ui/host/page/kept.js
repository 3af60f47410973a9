// Text that outlasts a reload of this tab. If the user has turned storage off, it is lost.

/** @type {(name: string, text: string) => void} */
export function keep(name, text) {
  try {
    sessionStorage.setItem(`${location.pathname} ${name}`, text);
  } catch {}
}

/** @type {(name: string) => string} */
export function takeKept(name) {
  try {
    const text = sessionStorage.getItem(`${location.pathname} ${name}`);
    keep(name, "");
    return text ?? "";
  } catch {
    return "";
  }
}
