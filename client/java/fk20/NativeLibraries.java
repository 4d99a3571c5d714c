package fk20;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Loads the native libraries of this jar. jc-kzg-4844 unpacks only libckzg4844jni.so, which calls
 * this class to do the rest.
 */
final class NativeLibraries {
  private static final String SYSTEM = System.getProperty("os.name");
  private static final String ARCHITECTURE = System.getProperty("os.arch");

  private static boolean loaded;

  private NativeLibraries() {}

  static synchronized void load() throws IOException {
    if (loaded) {
      return;
    }
    if (!SYSTEM.equals("Linux") || NativeLibraries.class.getResource(path("INDEX")) == null) {
      throw cannotLoad("it has no such files");
    }
    boolean hasServer = !System.getenv().getOrDefault("FK20_SERVER", "").isEmpty();
    Path folder = Files.createTempDirectory("fk20");
    try (BufferedReader index =
        new BufferedReader(new InputStreamReader(open("INDEX"), StandardCharsets.UTF_8))) {
      for (String name = index.readLine(); name != null; name = index.readLine()) {
        if (name.startsWith("fk20/") && !hasServer) {
          continue;
        }
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        try (InputStream content = open(name)) {
          Files.copy(content, file);
        }
      }
      System.load(folder.resolve("libfk20jni.so").toString());
      Path transport = folder.resolve("fk20/libfk20_grpc.so");
      if (Files.exists(transport)) {
        System.load(transport.toString());
      }
      loaded = true;
    } catch (UnsatisfiedLinkError error) {
      throw cannotLoad(error.getMessage());
    } finally {
      // Loaded libraries outlive their files, so a node that is killed leaves nothing behind.
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
  }

  private static InputStream open(String name) {
    return NativeLibraries.class.getResourceAsStream(path(name));
  }

  private static String path(String name) {
    return "lib/" + ARCHITECTURE + "/" + name;
  }

  private static UnsatisfiedLinkError cannotLoad(String cause) {
    return new UnsatisfiedLinkError(
        String.format(
            "fk20-jni is built for amd64 and aarch64 Linux with glibc 2.28 or later, and cannot be"
                + " loaded on %s %s: %s",
            ARCHITECTURE, SYSTEM, cause));
  }
}
