// What this browser remembers. Where storage is forbidden, values last as long as the tab.

/** @typedef {'token' | 'theme' | 'analyst'} Name */

/** @type {Map<Name, string | null>} */
const unsaved = new Map();

/** @param {Name} name */
export function recall(name) {
  try {
    return unsaved.get(name) ?? localStorage.getItem(`weir.${name}`);
  } catch {
    return null;
  }
}

/** @param {Name} name @param {string | null} value Null forgets it. */
export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(`weir.${name}`);
    else localStorage.setItem(`weir.${name}`, value);
  } catch {
    unsaved.set(name, value);
  }
}
