"""MemoryWatch. These modules are not a public interface; the resource and the command line are."""

__version__ = "0.1.0"
