import assert from "node:assert";
import test from "node:test";
import { seconds } from "../index.js";

test("minutes", () => assert.equal(seconds("2m"), 120));
