# Prints the version of one library that the build fetched, as in: sh version.sh HikariCP
jar=$(basename target/dependency/"$1"-[0-9]*.jar .jar)
echo "${jar#"$1"-}"
