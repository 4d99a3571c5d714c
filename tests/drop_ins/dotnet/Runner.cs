// The runner of conformance.py for .NET. It imports the library as Nethermind's Ckzg.Bindings does.
using System.Runtime.InteropServices;

const int Element = 32, Point = 48, Cell = 2048, Blob = 131072, Cells = 128;

nint setup = Ckzg.load_trusted_setup_wrap(args[0], 8);
while (Console.ReadLine()?.Split(' ') is [var name, .. var arguments])
{
    try
    {
        Console.WriteLine(Answer(name, new Arguments(arguments)));
    }
    catch (ArgumentException)
    {
        Console.WriteLine("error");
    }
}
Ckzg.free_trusted_setup_wrap(setup);

string Answer(string name, Arguments a)
{
    byte[] point = new byte[Point], y = new byte[Element];
    byte[] cells = new byte[Cells * Cell], proofs = new byte[Cells * Point];
    bool ok = false;
    (int Code, byte[][] Outputs) result = name switch
    {
        "blob_to_kzg_commitment" => (Ckzg.blob_to_kzg_commitment(point, a.Next(Blob), setup), [point]),
        "compute_kzg_proof" => (Ckzg.compute_kzg_proof(point, y, a.Next(Blob), a.Next(Element), setup), [point, y]),
        "compute_blob_kzg_proof" => (Ckzg.compute_blob_kzg_proof(point, a.Next(Blob), a.Next(Point), setup), [point]),
        "compute_cells" => (Ckzg.compute_cells_and_kzg_proofs(cells, null, a.Next(Blob), setup), [cells]),
        "compute_cells_and_kzg_proofs" => (Ckzg.compute_cells_and_kzg_proofs(cells, proofs, a.Next(Blob), setup), [cells, proofs]),
        "recover_cells_and_kzg_proofs" => (Ckzg.recover_cells_and_kzg_proofs(cells, proofs, a.Indices(), a.Next(Cell), a.Count, setup), [cells, proofs]),
        "verify_kzg_proof" => (Ckzg.verify_kzg_proof(out ok, a.Next(Point), a.Next(Element), a.Next(Element), a.Next(Point), setup), []),
        "verify_blob_kzg_proof" => (Ckzg.verify_blob_kzg_proof(out ok, a.Next(Blob), a.Next(Point), a.Next(Point), setup), []),
        "verify_blob_kzg_proof_batch" => (Ckzg.verify_blob_kzg_proof_batch(out ok, a.Next(Blob), a.Next(Point), a.Next(Point), a.Count, setup), []),
        _ => (Ckzg.verify_cell_kzg_proof_batch(out ok, a.Next(Point), a.Indices(), a.Next(Cell), a.Next(Point), a.Count, setup), []),
    };
    return result switch
    {
        (0, []) => ok ? "true" : "false",
        (0, _) => string.Concat(result.Outputs.Select(Convert.ToHexStringLower)),
        (1, _) => "error",
        _ => throw new InvalidOperationException($"{name} returned {result.Code}"),
    };
}

sealed class Arguments(string[] words)
{
    private int _taken;

    public ulong Count { get; private set; }

    public ulong[] Indices() => [.. Values().Select(ulong.Parse)];

    public byte[] Next(int size) =>
        [.. Values().SelectMany(hex => hex.Length == 2 + 2 * size ? Convert.FromHexString(hex[2..]) : throw new ArgumentException("size"))];

    private string[] Values()
    {
        string[] values = words[_taken].Split([',', '-'], StringSplitOptions.RemoveEmptyEntries);
        if (_taken++ > 0 && (ulong)values.Length != Count) throw new ArgumentException("count");
        Count = (ulong)values.Length;
        return values;
    }
}

static class Ckzg
{
    [DllImport("ckzg")] public static extern nint load_trusted_setup_wrap(string path, ulong precompute);
    [DllImport("ckzg")] public static extern void free_trusted_setup_wrap(nint s);
    [DllImport("ckzg")] public static extern int blob_to_kzg_commitment(byte[] commitment, byte[] blob, nint s);
    [DllImport("ckzg")] public static extern int compute_kzg_proof(byte[] proof, byte[] y, byte[] blob, byte[] z, nint s);
    [DllImport("ckzg")] public static extern int compute_blob_kzg_proof(byte[] proof, byte[] blob, byte[] commitment, nint s);
    [DllImport("ckzg")] public static extern int compute_cells_and_kzg_proofs(byte[] cells, byte[]? proofs, byte[] blob, nint s);
    [DllImport("ckzg")] public static extern int recover_cells_and_kzg_proofs(byte[] all, byte[] proofs, ulong[] indices, byte[] cells, ulong n, nint s);
    [DllImport("ckzg")] public static extern int verify_kzg_proof(out bool ok, byte[] commitment, byte[] z, byte[] y, byte[] proof, nint s);
    [DllImport("ckzg")] public static extern int verify_blob_kzg_proof(out bool ok, byte[] blob, byte[] commitment, byte[] proof, nint s);
    [DllImport("ckzg")] public static extern int verify_blob_kzg_proof_batch(out bool ok, byte[] blobs, byte[] commitments, byte[] proofs, ulong n, nint s);
    [DllImport("ckzg")] public static extern int verify_cell_kzg_proof_batch(out bool ok, byte[] commitments, ulong[] indices, byte[] cells, byte[] proofs, ulong n, nint s);
}
