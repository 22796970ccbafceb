from tests.judging import server

__all__ = ["server"]
