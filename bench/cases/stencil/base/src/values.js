'use strict';

function toText(value) {
  return String(value ?? '');
}

function toNumber(value) {
  return Number(value) || 0;
}

function toList(value) {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value;
  return value instanceof Set ? [...value] : [value];
}

function isTruthy(value) {
  return Array.isArray(value) || value instanceof Set ? toList(value).length > 0 : Boolean(value);
}

module.exports = { isTruthy, toList, toNumber, toText };
