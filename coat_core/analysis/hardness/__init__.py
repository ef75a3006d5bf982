"""How hard is a table? The classic measures of complexity, beside Γ's rate."""

from coat_core.analysis.hardness.comparison import ProfileComparison, compare_profiles
from coat_core.analysis.hardness.profile import Profile, complexity_profile

__all__ = ["Profile", "ProfileComparison", "compare_profiles", "complexity_profile"]
