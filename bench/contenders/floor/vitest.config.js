import { concurrency } from "../connections.js";

export default { test: { include: ["one-test.js", "bare-tests.js"], ...concurrency } };
