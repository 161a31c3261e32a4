"""What Prometheus can read. No label comes from a request, so none can hold a user's text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)
_TEXTS = (1, 2, 4, 8, 16, 32, 64, 128)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter(
            "duolect_requests", "Requests that have ended.", ["route", "status"], registry=own
        )
        self.seconds = Histogram(
            "duolect_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=own
        )
        self.queued = Gauge("duolect_queued_requests", "Requests that wait or run.", registry=own)
        self.batch_texts = Histogram(
            "duolect_batch_texts", "Texts in a batch.", buckets=_TEXTS, registry=own
        )
        self.work_seconds = Counter("duolect_work_seconds", "Time in the models.", registry=own)
        self.reloads = Counter(
            "duolect_reloads", "Models that were opened anew.", ["outcome"], registry=own
        )
