"""Notice the groups, time and copied rows that nobody mentioned, and write them into `Cases`. This is ours.

Something is noticed only if nearest neighbours share it far more often than by chance, and the score falls clearly when
they may not.
"""

from coat_core.noticing.settling import settle, without_noticed

__all__ = ["settle", "without_noticed"]
