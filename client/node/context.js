// The shape of @crate-crypto/node-eth-kzg, which Lodestar calls.
const { load, operations } = require("./native.js");

// biome-ignore lint/complexity/noStaticOnlyClass: its methods follow.
class DasContextJs {
  // Lodestar takes an exception from a verification for a false proof, so this one comes first.
  static create() {
    load();
    return new DasContextJs();
  }
}

for (const [name, { now, later }] of Object.entries(operations)) {
  const asyncName = `async${name[0].toUpperCase()}${name.slice(1)}`;
  Object.assign(DasContextJs.prototype, { [name]: now, [asyncName]: later });
}

module.exports = { DasContextJs };
