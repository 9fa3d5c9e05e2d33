"""As much of Lanewright's C interface as the examples need, through ctypes."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p

_library = ctypes.CDLL("liblanewright.so.0")
_result = POINTER(c_void_p)
for _name, _returns, _takes in [
    ("options_new", c_void_p, []),
    ("options_set", c_void_p, [c_void_p, c_char_p, c_char_p]),
    ("options_free", None, [c_void_p]),
    ("compile", c_void_p, [c_void_p, c_char_p, c_size_t, _result]),
    ("buffer_data", c_void_p, [c_void_p]),
    ("buffer_size", c_size_t, [c_void_p]),
    ("buffer_free", None, [c_void_p]),
    ("jit_new", c_void_p, [c_void_p, c_void_p, c_void_p, _result]),
    ("jit_load", c_void_p, [c_void_p, c_char_p, c_size_t, _result]),
    ("jit_free", None, [c_void_p]),
    ("code_address", c_void_p, [c_void_p, c_char_p]),
    ("code_free", None, [c_void_p]),
    ("error_message", c_char_p, [c_void_p]),
    ("error_free", None, [c_void_p]),
]:
    _function = getattr(_library, f"lanewright_{_name}")
    _function.restype, _function.argtypes = _returns, _takes


class Error(Exception):
    """Lanewright has refused something."""


def _check(error: int | None) -> None:
    if error:
        message = _library.lanewright_error_message(error).decode()
        _library.lanewright_error_free(error)
        raise Error(message)


def compile_module(module: bytes) -> bytes:
    """Returns the object for LLVM IR, text or bitcode."""
    buffer = c_void_p()
    _check(_library.lanewright_compile(None, module, len(module), byref(buffer)))
    data = _library.lanewright_buffer_data(buffer)
    contents = ctypes.string_at(data, _library.lanewright_buffer_size(buffer))
    _library.lanewright_buffer_free(buffer)
    return contents


class Code:
    """A loaded module, which lasts until it is closed."""

    def __init__(self, handle: c_void_p) -> None:
        self._handle = handle

    def address(self, name: bytes) -> int:
        address: int | None = _library.lanewright_code_address(self._handle, name)
        if address is None:
            raise Error(f"undefined symbol {name!r}")
        return address

    def close(self) -> None:
        _library.lanewright_code_free(self._handle)
        self._handle = c_void_p()


class Jit:
    """Compiles modules into this process."""

    def __init__(self, level: int) -> None:
        self._handle = c_void_p()
        options = _library.lanewright_options_new()
        try:
            _check(_library.lanewright_options_set(options, b"O", str(level).encode()))
            _check(_library.lanewright_jit_new(options, None, None, byref(self._handle)))
        finally:
            _library.lanewright_options_free(options)

    def load(self, module: bytes) -> Code:
        code = c_void_p()
        _check(_library.lanewright_jit_load(self._handle, module, len(module), byref(code)))
        return Code(code)

    def close(self) -> None:
        _library.lanewright_jit_free(self._handle)
        self._handle = c_void_p()
