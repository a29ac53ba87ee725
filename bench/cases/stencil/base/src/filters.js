'use strict';

const { toList, toNumber, toText } = require('./values');

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

const filters = {
  upper(value) {
    return toText(value).toUpperCase();
  },

  lower(value) {
    return toText(value).toLowerCase();
  },

  title(value) {
    return toText(value).replace(/(?<=^|\s)\p{Ll}/gu, (letter) => letter.toUpperCase());
  },

  trim(value) {
    return toText(value).trim();
  },

  /** The ellipsis counts toward the length. */
  truncate(value, length = 80) {
    const characters = [...toText(value)];
    if (characters.length <= length) return characters.join('');
    return length < 1 ? '' : `${characters.slice(0, length - 1).join('')}…`;
  },

  replace(value, old = '', replacement = '') {
    return toText(value).split(old).join(replacement);
  },

  slug(value) {
    return toText(value)
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '');
  },

  /** Zero and false are values, and are kept. */
  default(value, fallback = '') {
    return value === undefined || value === null || value === '' ? fallback : value;
  },

  raw(value) {
    return value;
  },

  length(value) {
    return toList(value).length;
  },

  first(value) {
    return toList(value).at(0);
  },

  last(value) {
    return toList(value).at(-1);
  },

  join(value, separator = ',') {
    return toList(value).map(toText).join(separator);
  },

  reverse(value) {
    return [...toList(value)].reverse();
  },

  take(value, count = 1) {
    return toList(value).slice(0, Math.max(count, 0));
  },

  pluck(value, field) {
    return toList(value).map((item) => item?.[field]);
  },

  unique(value) {
    return [...new Set(toList(value))];
  },

  fixed(value, digits = 0) {
    return toNumber(value).toFixed(digits);
  },

  percent(value) {
    return `${Math.round(toNumber(value) * 100)}%`;
  },

  plural(value, one = '', many = 's') {
    return toNumber(value) === 1 ? one : many;
  },

  sum(value) {
    return toList(value).reduce((total, item) => total + toNumber(item), 0);
  },

  bytes(value) {
    let size = toNumber(value);
    let unit = 0;
    while (size >= 1024 && unit < BYTE_UNITS.length - 1) {
      size /= 1024;
      unit += 1;
    }
    return `${unit === 0 ? size : size.toFixed(1)} ${BYTE_UNITS[unit]}`;
  },
};

module.exports = { filters };
