'use strict';

const SPECIAL = /[&<>"']/g;
const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

function escapeHtml(text) {
  return text.replace(SPECIAL, (character) => ENTITIES[character]);
}

module.exports = { escapeHtml };
