"""Why a rate is high: the columns' effects, suspect rows, and cleaning. All of it is ours."""
