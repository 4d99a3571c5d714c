package fk20;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Who has answered this process's calls. This is not jc-kzg-4844's. */
public final class Counts {
  /** The service. */
  public final long service;

  /** The CPU, as configured. */
  public final long local;

  /** The CPU, because the service could not. */
  public final long fallback;

  /** How often the work has left the service. */
  public final long outages;

  private Counts(long[] values) {
    service = values[0];
    local = values[1];
    fallback = values[2];
    outages = values[3];
  }

  /** The counts so far. */
  public static Counts get() {
    try {
      NativeLibraries.load();
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
    long[] values = new long[4];
    read(values);
    return new Counts(values);
  }

  private static native void read(long[] values);
}
