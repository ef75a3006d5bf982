"""Why a rate is high: the columns' effects, the judges behind `suspect_cases`, and cleaning. All of it is ours."""
