"""Rate limits. The overall one is documented; those of the routes are as bot authors report."""

import time
from collections import deque

OVERALL = 50  # a second
BUCKETS = {  # calls, seconds; for each channel or server
    "delete_message": (5, 1),
    "bulk_delete": (1, 1),
    "send_message": (5, 5),
    "edit_message": (5, 5),
    "edit_member": (10, 10),
    "get_member": (5, 1),
}
_EXEMPT = {"respond", "edit_response", "follow_up", "download"}


class Limits:
    def __init__(self):
        self._recent = deque()
        self._windows = {}

    def admit(self, route, scope):
        """Return the headers to answer with, and a 429's body if the call is refused."""
        now = time.monotonic()
        if route in _EXEMPT:
            return {}, None
        while self._recent and now - self._recent[0] >= 1:
            self._recent.popleft()
        if len(self._recent) >= OVERALL:
            return {}, refusal(self._recent[0] + 1 - now, overall=True)
        self._recent.append(now)
        calls, seconds = BUCKETS.get(route, (OVERALL, 1))
        ends, used = self._windows.get((route, scope), (0, 0))
        if now >= ends:
            ends, used = now + seconds, 0
        self._windows[route, scope] = ends, used + 1
        headers = {
            "X-RateLimit-Bucket": route,
            "X-RateLimit-Limit": str(calls),
            "X-RateLimit-Remaining": str(max(0, calls - used - 1)),
            "X-RateLimit-Reset-After": f"{ends - now + 0.001:.3f}",
        }
        return headers, refusal(ends - now) if used >= calls else None


def refusal(seconds, *, overall=False):
    return {"message": "You are being rate limited.", "retry_after": seconds, "global": overall}
