// Forms whose fields mirror a route's parameters.
import { h } from './dom.js';

/** @import { Child, Properties } from './dom.js' */

/** @param {string} name @param {string} label @param {Properties} properties */
export const input = (name, label, properties = {}) =>
  h('input', {
    name, 'aria-label': label, placeholder: label, autocomplete: 'off', spellcheck: 'false', ...properties,
  });

/** @param {string} name @param {string} label @param {string[][]} options Values with their labels. */
export const select = (name, label, options) =>
  h('select', { name, 'aria-label': label, title: label },
    options.map(([value, text]) => h('option', { value }, text)));

/** @param {string} label */
export const submitButton = (label) => h('button', { class: 'button primary' }, label);

/**
 * @param {Properties} properties
 * @param {(values: Record<string, string>) => unknown} onSubmit
 * @param {Child[]} children
 */
export function form(properties, onSubmit, ...children) {
  const element = h('form', properties, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value).trim()])));
  };
  return element;
}

/** @param {HTMLFormElement} element @param {import('./router.js').Parameters} parameters */
export function fillForm(element, parameters) {
  for (const field of element.elements) {
    if (field instanceof HTMLSelectElement) {
      const value = parameters[field.name] ?? field.options[0].value;
      // A bookmark may hold a value that the list does not offer.
      if (![...field.options].some((option) => option.value === value)) field.add(h('option', { value }, value));
      field.value = value;
    } else if (field instanceof HTMLInputElement) {
      const value = parameters[field.name] ?? '';
      if (field.value.trim() !== value) field.value = value;
    }
  }
}

/** Gives the keys back to the page. */
export function leaveField() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}
