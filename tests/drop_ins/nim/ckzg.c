// What the recipe for Nimbus leaves of c-kzg-4844.
