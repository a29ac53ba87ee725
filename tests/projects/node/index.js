import ms from "ms";

/** A duration such as "2m" in whole seconds, never less than was asked for. */
export function seconds(text) {
  return Math.ceil(ms(text) / 1000);
}
