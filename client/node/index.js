const { DasContextJs } = require("./context.js");
const native = require("./native.js");
const transactions = require("./transactions.js");

// Node finds the names for `import` only where they are written out like this.
exports.BYTES_PER_BLOB = native.BLOB;
exports.BYTES_PER_CELL = native.CELL;
exports.BYTES_PER_COMMITMENT = native.POINT;
exports.BYTES_PER_FIELD_ELEMENT = native.ELEMENT;
exports.BYTES_PER_PROOF = native.POINT;
exports.MAX_NUM_COLUMNS = native.CELLS;
exports.CellsAndProofs = native.CellsAndProofs;
exports.DasContextJs = DasContextJs;
exports.counts = native.counts;
exports.kzg = new DasContextJs();
exports.proveBlobs = transactions.proveBlobs;
exports.wrapTransaction = transactions.wrapTransaction;
