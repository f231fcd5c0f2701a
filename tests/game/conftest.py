import pytest


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Writes text or bytes to a file, and gives its path."""
    path = tmp_path_factory.mktemp("typed") / "typed.txt"

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save
