from config.operations.demo.samples.task import Notes, SampleTask, Work

PROMPT = """
You are a developer on the checkout team at Pretend Books, an online shop. Checkout was partly down
on May 12, and you were on call.

From incident-log.txt and change-4.18.txt, write a blameless incident review in Markdown for the
engineering wiki. Cover the impact, a timeline, the root cause, why it took as long as it did, and
follow-up actions with an owning team and a due date. Support and product staff will read it too,
so keep it to about a page.
"""
RUBRIC = {
    "Gives the duration as 47 minutes, from 14:07 to 14:54 UTC.": 2,
    "States that 1,284 of 3,960 checkouts failed, and that nobody was charged for one.": 2,
    "Traces the cause to a database connection not released when a coupon has expired.": 3,
    "Points out the 12 minutes before the alert and the time lost on the cache.": 2,
    "Every action has an owning team and a due date.": 2,
    "The summary can be followed by someone who is not an engineer.": 1,
}

LOG = """\
Checkout incident, 2026-05-12. Times are UTC.

14:02  deploy    release 4.18 is live
14:05  mailer    spring newsletter sent (coupon SPRING10, expired May 10)
14:07  checkout  first error: timed out waiting for a database connection
14:19  alert     error rate above 5% for 10 minutes; on-call paged
14:26  on-call   restarted the cache, suspecting stale sessions; no change
14:41  on-call   connection pool is at 50 of 50, all idle in the coupon lookup
14:46  deploy    rollback to 4.17 started
14:54  checkout  error rate back to normal
15:30  payments  1,284 of 3,960 checkouts failed; no failed checkout was charged
"""

CHANGE = """\
Release 4.18: reject expired coupons before pricing the basket

 def find_coupon(code):
     connection = pool.acquire()
     coupon = connection.fetch_coupon(code)
+    if coupon.expired:
+        return None
     pool.release(connection)
     return coupon
"""

BASELINE = """\
# Checkout outage, May 12

47 minutes (14:07 to 14:54 UTC). 1,284 of 3,960 checkouts failed. None was charged.

## Cause

4.18 added an early return to `find_coupon` that skips `pool.release`. Every expired coupon leaked a
connection. The newsletter went out with an expired code and drained the pool of 50 in two minutes.

## Timeline

- **14:02** 4.18 is live
- **14:07** First timeouts
- **14:19** Paged
- **14:26** Cache restarted, no effect
- **14:41** Found the pool exhausted
- **14:46** Rollback started; clear at 14:54

## To do

- Use a context manager for connections (Checkout)
- Alert on pool use (Platform)
- Roll back first when errors follow a deploy
"""

LARGE = """\
# Incident review: checkout failures on May 12

> For **47 minutes**, about one checkout in three failed: **1,284 of 3,960**. Nobody was charged for
> a failed order. A new release mishandled expired coupons, and undoing it ended the incident.

## What happened

Checkout shares 50 database connections. Release 4.18 did not hand its connection back when a coupon
had expired. Minutes later a newsletter went out with an expired coupon, and customers who tried it
used up all 50. The fix releases the connection on every path:

```python
with pool.connection() as connection:
    coupon = connection.fetch_coupon(code)
return None if coupon.expired else coupon
```

## Timeline

| UTC | Event |
|---|---|
| 14:02 | Release 4.18 goes live |
| 14:05 | The newsletter goes out with the expired code |
| **14:07** | **Checkouts start to fail** |
| 14:19 | The alert pages the on-call developer |
| 14:26 | A cache restart has no effect |
| 14:41 | The connections are found to be used up |
| **14:54** | **The rollback, begun at 14:46, restores service** |

## Why it took 47 minutes

- **12 to detect.** The alert waits for ten minutes of errors.
- **22 to diagnose.** The cache was suspected first, and the release only later.
- **13 to recover.** The rollback itself took eight.

## Actions

| Action | Team | Due |
|---|---|---|
| Ship the fix, with a test for expired coupons | Checkout | May 14 |
| Page after two minutes of errors, or at 80% of connections | Platform | May 19 |
| Make rollback the first step after a recent release | Checkout | May 22 |
| Check coupon dates before a newsletter is sent | Marketing | May 29 |
"""

SMALL = """\
# Incident review

## Summary

On May 12, checkout was degraded for 35 minutes, from 14:19 to 14:54 UTC. During the incident 1,284
checkouts failed. Customers were not charged for them.

## Root cause

Release 4.18 added a check for expired coupons. It returns without releasing the database
connection, so the connections ran out and customers saw errors.

## Timeline

1. 14:02: release 4.18 was deployed.
2. 14:19: the incident began and the on-call developer was paged.
3. 14:41: the connection pool was found to be full.
4. 14:54: the rollback resolved the incident.

## Action items

| Action | Owner | Due |
|---|---|---|
| Release the connection for expired coupons | Checkout team | May 15 |
| Add monitoring for the connection pool | Platform team | May 22 |
"""


def build() -> SampleTask:
    return SampleTask(
        task_id="incident-review",
        sector="Professional, Scientific, and Technical Services",
        occupation="Software Developers",
        prompt=PROMPT,
        references={"incident-log.txt": LOG.encode(), "change-4.18.txt": CHANGE.encode()},
        rubric=RUBRIC,
        baseline=Work(
            {"2026-05-12-checkout.md": BASELINE.encode()},
            Notes(
                "It is exact about the impact and the leaked connection.",
                "It is too terse for support staff, and its actions have no due dates.",
                0.6,
            ),
        ),
        large=Work(
            {"incident_review.md": LARGE.encode()},
            Notes(
                "Anyone can follow it, and it accounts for all 47 minutes.",
                "It runs over a page, and the code will mean little to support staff.",
                0.84,
            ),
            "I wrote the review, with a breakdown of the delay and four dated actions.",
        ),
        small=Work(
            {},
            Notes(
                "It finds the root cause and gives each action an owner and a date.",
                "It starts the clock at the alert, so it reports 35 minutes instead of 47.",
                0.55,
            ),
            SMALL,
        ),
    )
