// Light or dark: the system's choice, unless the analyst has made the other.
import { recall, remember } from './preferences.js';

export function applyTheme() {
  document.documentElement.style.colorScheme = recall('theme') ?? '';
}

export function toggleTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const wanted = (recall('theme') ?? system) === 'dark' ? 'light' : 'dark';
  remember('theme', wanted === system ? null : wanted);
  applyTheme();
}
