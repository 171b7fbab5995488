# Checks all Java with google-java-format, Checkstyle and javac's own warnings.
# To reformat files instead: sh scripts/lint/java.sh --fix FILE...
set -eu

if [ -z "${JAVA_LINT_HAS_TOOLS:-}" ]; then
  # These JVMs are over before the optimising compiler would pay.
  export MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}"
  JAVA_LINT_HAS_TOOLS=1 exec python -m stackmeter.tools exec maven,jmeter -- sh "$0" "$@"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

classpath_of() {
  mvn --batch-mode --quiet --file "$1" dependency:build-classpath \
    -Dmdep.outputFile="$scratch/classpath" >&2
  cat "$scratch/classpath"
}

format() {
  # The formatter parses with javac's internals.
  exports=$(printf -- '--add-exports=jdk.compiler/com.sun.tools.javac.%s=ALL-UNNAMED ' \
    api code file parser tree util)
  java -XX:TieredStopAtLevel=1 $exports -cp "$linters" com.google.googlejavaformat.java.Main "$@"
}

# `path` would only complain of other people's jars.
compile() {
  find "$1" -name '*.java' -exec \
    javac -J-XX:TieredStopAtLevel=1 -Xlint:all,-path -Werror -proc:none \
    -d "$scratch/classes" -cp "$2" {} +
}

linters=$(classpath_of scripts/lint/java/pom.xml)
if [ "${1:-}" = --fix ]; then
  shift
  format --replace "$@"
  exit
fi

find src targets -name '*.java' >"$scratch/sources"
format --dry-run --set-exit-if-changed @"$scratch/sources" || {
  echo "Format these files with: sh scripts/lint/java.sh --fix FILE..." >&2
  exit 1
}
java -XX:TieredStopAtLevel=1 -cp "$linters" com.puppycrawl.tools.checkstyle.Main \
  -c scripts/lint/java/checkstyle.xml @"$scratch/sources"
compile src "$JMETER_HOME/lib/*:$JMETER_HOME/lib/ext/*"
for project in targets/*/pom.xml; do
  libraries=$(classpath_of "$project")
  compile "$(dirname "$project")" "$libraries"
done
