// Builds and updates elements. Every string becomes a text node or an attribute's value, and never markup.

/** @typedef {Node | string | number | false | null | undefined | { [index: number]: Child }} Child Or an array. */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Properties */

// Controls, and the invisible characters that hide in text or reorder it.
const DECEPTIVE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060\ufeff]/gu;

/** Spells out the characters that could make text look like other text. @param {string} text */
const printable = (text) =>
  text.replace(DECEPTIVE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** @param {Child} child @returns {Node[]} */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [document.createTextNode(printable(String(child)))] : [];
}

/** @template {Element} E @param {E} element @param {Properties} properties @param {Child} children */
function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (typeof value === 'function') Reflect.set(element, name, value);
    else if (name === 'title' && value) element.setAttribute(name, printable(String(value)));
    else if (value === true) element.setAttribute(name, name.startsWith('aria-') ? 'true' : '');
    else if (value || value === 0 || value === '') element.setAttribute(name, String(value));
  }
  for (const node of nodesOf(children)) element.append(node);
  return element;
}

/**
 * An HTML element. A property is an attribute, unless it is a function such as `onclick`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Properties} properties @param {Child[]} children
 */
export const h = (tag, properties = {}, ...children) => fill(document.createElement(tag), properties, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Properties} properties @param {Child[]} children
 */
export const svg = (tag, properties = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), properties, children);

/** A class attribute from those of `names` that are strings. @param {unknown[]} names */
export const classes = (...names) => names.filter((name) => name && typeof name === 'string').join(' ');

/** @param {Node} node */
const identityOf = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute('data-key') : ''}`;

/** @param {Node} node @param {Node} wanted */
function update(node, wanted) {
  if (node instanceof Element && wanted instanceof Element) {
    for (const name of node.getAttributeNames()) {
      // Whether a <details> is open is the user's choice.
      if (name !== 'open' && !wanted.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) {
      if (name !== 'open' && node.getAttribute(name) !== value) node.setAttribute(name, value);
    }
    Reflect.set(node, 'onclick', Reflect.get(wanted, 'onclick'));
    render(node, [...wanted.childNodes]);
  } else if (node.nodeValue !== wanted.nodeValue) {
    node.nodeValue = wanted.nodeValue;
  }
  return node;
}

/**
 * Makes `children` the content of `parent`, changing only what differs, so that a refresh keeps the focus, the scroll
 * position and selected text. An element is reused for one with the same tag and `data-key`. Of handlers only
 * `onclick` is updated, so form fields belong outside of what is rendered.
 * @param {Element} parent @param {Child[]} children
 */
export function render(parent, ...children) {
  const spare = Map.groupBy(parent.childNodes, identityOf);
  const nodes = nodesOf(children).map((wanted) => {
    const reusable = spare.get(identityOf(wanted))?.shift();
    return reusable ? update(reusable, wanted) : wanted;
  });
  for (const leftover of [...spare.values()].flat()) leftover.remove();
  let position = parent.firstChild;
  for (const node of nodes) {
    if (node === position) position = position.nextSibling;
    else parent.insertBefore(node, position);
  }
}
