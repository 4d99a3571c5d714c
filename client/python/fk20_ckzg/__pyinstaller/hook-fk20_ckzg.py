"""ctypes opens the libraries by their paths, which PyInstaller cannot see."""

from pathlib import Path

_package = Path(__file__).parents[1]
datas = [(str(_package / "libfk20.so"), "fk20_ckzg"), (str(_package / "fk20"), "fk20_ckzg/fk20")]
