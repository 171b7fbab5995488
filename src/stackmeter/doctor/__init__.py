"""Look the machine over before a run. Nothing is fetched or changed."""
