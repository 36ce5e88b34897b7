from tests.service.fixtures import service

__all__ = ["service"]
