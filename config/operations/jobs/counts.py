from itertools import product

from django.db.models import Count

from tasks.models import Job, Lane


def job_counts() -> dict[tuple[str, str], int]:
    """By lane and state, zeros too. It reads only an index."""
    rows = Job.objects.values_list("state", "lane").annotate(Count("pk"))
    found = {(lane, state): count for state, lane, count in rows}
    return {key: found.get(key, 0) for key in product(Lane.values, Job.State.values)}
