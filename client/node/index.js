import { DasContextJs } from "./context.js";

export {
  BLOB as BYTES_PER_BLOB,
  CELL as BYTES_PER_CELL,
  CELLS as MAX_NUM_COLUMNS,
  counts,
  ELEMENT as BYTES_PER_FIELD_ELEMENT,
  POINT as BYTES_PER_COMMITMENT,
  POINT as BYTES_PER_PROOF,
} from "./native.js";
export { proveBlobs, wrapTransaction } from "./transactions.js";
export { DasContextJs };

export const kzg = new DasContextJs();
