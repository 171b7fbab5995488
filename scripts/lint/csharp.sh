#!/bin/sh
# dotnet format with the analyzers, in a copy so that the checkout stays clean.
set -eu

# It is over before profiling would pay.
export DOTNET_TieredPGO=0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R targets "$work"

for project in "$work"/targets/*/*.csproj; do
    python -m stackmeter.tools exec dotnet -- dotnet format "$project" --verify-no-changes
done
