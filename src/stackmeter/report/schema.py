"""The JSON Schema of `results.json`.

After a change to the model: python -m stackmeter.report.schema > docs/results.schema.json
"""

import json
from typing import Any

from stackmeter.analysis.results import Results


def results_schema() -> dict[str, Any]:
    schema = Results.model_json_schema(mode="serialization")
    for model in [schema, *schema["$defs"].values()]:
        for field in model.get("properties", {}).values():
            field.pop("title", None)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


if __name__ == "__main__":
    print(json.dumps(results_schema(), indent=2))
