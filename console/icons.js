// Line icons on a grid of 24. Each entity type has one under its own name.
import { svg } from './dom.js';

const RING = 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0';

/** @type {Record<string, string>} */
const PATHS = {
  findings: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5',
  graph: 'M3 12a3 3 0 1 0 6 0a3 3 0 1 0-6 0M15 6a3 3 0 1 0 6 0a3 3 0 1 0-6 0M15 18a3 3 0 1 0 6 0a3 3 0 1 0-6 0'
    + 'M9 10.5l6-3M9 13.5l6 3',
  search: 'M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5',
  lookup: 'M21 3L3 10l7 4l4 7zM10 14L21 3',
  health: 'M2 12h5l3-8l4 16l3-8h5',
  'dead-letters': 'M3 5h18v14H3zM3 7l9 7l9-7',
  theme: 'M20.5 14.5A9 9 0 1 1 9.5 3.5a8 8 0 0 0 11 11z',
  keyboard: 'M2 6h20v12H2zM6 10h1M11 10h2M17 10h1M8 14h8',
  leave: 'M10 4H4v16h6M9 12h12M17 8l4 4l-4 4',
  check: 'M4 12l5 6L20 6',
  close: 'M6 6l12 12M18 6L6 18',
  warning: 'M12 3L2 20h20zM12 10v4M12 17v.1',
  replay: 'M4 4v6h6M4.5 10A8 8 0 1 1 4.5 15',
  fit: 'M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5',
  plus: 'M5 12h14M12 5v14',
  minus: 'M5 12h14',
  domain: `${RING}M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18`,
  ip: 'M3 4h18v7H3zM3 13h18v7H3zM7 7.5h1M7 16.5h1',
  service: 'M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v4',
  product: 'M12 3l8 4v10l-8 4l-8-4V7zM4 7l8 4l8-4M12 11v10',
  cve: 'M12 3l8 3v6c0 5-4 8-8 9c-4-1-8-4-8-9V6zM12 8v4M12 16v.1',
  certificate: 'M6 9a6 6 0 1 0 12 0a6 6 0 1 0-12 0M9 14l-1 8l4-2l4 2l-1-8',
  registrar: 'M5 19V5a2 2 0 0 1 2-2h12v18H7a2 2 0 0 1 0-4h12M9 8h6',
  url: 'M9 7H7a5 5 0 0 0 0 10h2M15 7h2a5 5 0 0 1 0 10h-2M8 12h8',
  file: 'M5 3h9l5 5v13H5zM14 3v5h5',
  company: 'M3 8h18v12H3zM9 8V4h6v4M3 13h18',
  person: 'M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4 21c1-8 15-8 16 0',
  address: 'M12 22c-4-4-7-8-7-12a7 7 0 0 1 14 0c0 4-3 8-7 12M10 10a2 2 0 1 0 4 0a2 2 0 1 0-4 0',
  app: 'M7 2h10v20H7zM11 18h2',
  developer: 'M8 7l-5 5l5 5M16 7l5 5l-5 5',
};

/** @param {string} name @param {import('./dom.js').Properties} properties */
export const icon = (name, properties = {}) =>
  svg('svg', { class: 'icon', viewBox: '0 0 24 24', width: 16, height: 16, 'aria-hidden': true, ...properties },
    svg('path', { d: PATHS[name] ?? RING }));
