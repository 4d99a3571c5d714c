import ethereum.ckzg4844.CKZG4844JNI;
import ethereum.ckzg4844.CKZGException;
import ethereum.ckzg4844.CellsAndProofs;
import ethereum.ckzg4844.ProofAndY;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** The runner of conformance.py for jc-kzg-4844. Its argument is the setup. */
final class Runner {
  private static final HexFormat HEX = HexFormat.of();

  private Runner() {}

  public static void main(String[] arguments) throws Exception {
    CKZG4844JNI.loadNativeLibrary();
    CKZG4844JNI.loadTrustedSetup(arguments[0], 0);
    List<String> lines = Files.readAllLines(Path.of(arguments[0]));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      try {
        System.out.println(answer(line.split(" "), lines));
      } catch (CKZGException e) {
        System.out.println("error " + e.getMessage());
      } catch (RuntimeException e) {
        System.out.println("exception " + e);
      }
    }
  }

  private static Object answer(String[] a, List<String> setup) {
    return switch (a[0]) {
      case "blob_to_kzg_commitment" -> HEX.formatHex(CKZG4844JNI.blobToKzgCommitment(bytes(a[1])));
      case "compute_kzg_proof" -> show(CKZG4844JNI.computeKzgProof(bytes(a[1]), bytes(a[2])));
      case "compute_blob_kzg_proof" ->
          HEX.formatHex(CKZG4844JNI.computeBlobKzgProof(bytes(a[1]), bytes(a[2])));
      case "compute_cells" -> HEX.formatHex(CKZG4844JNI.computeCells(bytes(a[1])));
      case "compute_cells_and_kzg_proofs" ->
          show(CKZG4844JNI.computeCellsAndKzgProofs(bytes(a[1])));
      case "recover_cells_and_kzg_proofs" ->
          show(CKZG4844JNI.recoverCellsAndKzgProofs(indices(a[1]), bytes(a[2])));
      case "verify_kzg_proof" ->
          CKZG4844JNI.verifyKzgProof(bytes(a[1]), bytes(a[2]), bytes(a[3]), bytes(a[4]));
      case "verify_blob_kzg_proof" ->
          CKZG4844JNI.verifyBlobKzgProof(bytes(a[1]), bytes(a[2]), bytes(a[3]));
      case "verify_blob_kzg_proof_batch" ->
          CKZG4844JNI.verifyBlobKzgProofBatch(
              bytes(a[1]), bytes(a[2]), bytes(a[3]), values(a[1]).length);
      case "verify_cell_kzg_proof_batch" ->
          CKZG4844JNI.verifyCellKzgProofBatch(bytes(a[1]), indices(a[2]), bytes(a[3]), bytes(a[4]));
      case "counts" -> counts();
      default -> manage(a, setup);
    };
  }

  /** By reflection, since the published jar has no such class. */
  private static Object counts() {
    try {
      Class<?> type = Class.forName("fk20.Counts");
      return type.getField("local").get(type.getMethod("get").invoke(null));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The requests that only java_test.py makes. */
  private static String manage(String[] a, List<String> setup) {
    switch (a[0]) {
      case "free" -> CKZG4844JNI.freeTrustedSetup();
      case "load_file" -> CKZG4844JNI.loadTrustedSetup(a[1], Long.parseLong(a[2]));
      default ->
          CKZG4844JNI.loadTrustedSetup(
              section(setup, 4163, 8259),
              section(setup, 2, 4098),
              section(setup, 4098, 4163),
              Long.parseLong(a[1]));
    }
    return "done";
  }

  private static byte[] section(List<String> lines, int from, int to) {
    return HEX.parseHex(String.join("", lines.subList(from, to)));
  }

  private static String[] values(String argument) {
    return argument.equals("-") ? new String[0] : argument.split(",");
  }

  private static byte[] bytes(String argument) {
    return HEX.parseHex(String.join("", values(argument)).replace("0x", ""));
  }

  private static long[] indices(String argument) {
    return Arrays.stream(values(argument)).mapToLong(Long::parseUnsignedLong).toArray();
  }

  private static String show(ProofAndY result) {
    return HEX.formatHex(result.getProof()) + HEX.formatHex(result.getY());
  }

  private static String show(CellsAndProofs result) {
    return HEX.formatHex(result.getCells()) + HEX.formatHex(result.getProofs());
  }
}
