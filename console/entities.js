// How each type of entity is named and marked.
import { h } from './dom.js';
import { capitalised, shortened } from './format.js';
import { icon } from './icons.js';
import { routeTo } from './router.js';

/** Related types share a colour; the icon tells them apart. @type {Record<string, string>} */
export const FAMILIES = {
  domain: 'names', url: 'names', ip: 'hosts', service: 'hosts', product: 'hosts', certificate: 'papers',
  registrar: 'papers', cve: 'threats', file: 'threats', company: 'firms', address: 'firms', person: 'people',
  app: 'people', developer: 'people',
};

/** @param {string} type */
export const typeName = (type) => (['ip', 'url', 'cve'].includes(type) ? type.toUpperCase() : capitalised(type));

/** @param {string} type */
export const typeMark = (type) =>
  h('span', { class: `type-mark ${FAMILIES[type] ?? ''}`, title: typeName(type) }, icon(type));

/** @param {Api.Entity} entity */
export const nameOf = ({ attributes: { name }, key }) => (typeof name === 'string' && name ? name : key);

/** Short enough for the picture. @param {Api.Entity} entity */
export const labelOf = (entity) => shortened(nameOf(entity), entity.type === 'certificate' ? 12 : 26);

/** @param {Pick<Api.Entity, 'type' | 'key'>} entity */
export const routeToEntity = ({ type, key }) => routeTo('graph', { key, type });
