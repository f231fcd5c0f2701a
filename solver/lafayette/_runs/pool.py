from lafayette._workers.pool import worker_count


def cores() -> int:
    return worker_count(None)
