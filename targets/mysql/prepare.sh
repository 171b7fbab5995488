# Give this start its own copy of the data, and accounts with the generated password.
# The server sets up the accounts before it answers anyone. Root can use the private socket only.
# With the other account, stackmeter makes a database and an account for each start of a target.
set -eu

cp -R data "$SCRATCH_DIR/data"
cat > "$SCRATCH_DIR/accounts.sql" <<SQL
ALTER USER 'root'@'localhost' IDENTIFIED BY '$AUTH_PASSWORD';
CREATE USER '$AUTH_USER'@'$HOST' IDENTIFIED BY '$AUTH_PASSWORD';
GRANT CREATE USER, SYSTEM_VARIABLES_ADMIN ON *.* TO '$AUTH_USER'@'$HOST';
GRANT SELECT ON mysql.general_log TO '$AUTH_USER'@'$HOST';
GRANT ALL ON \`stackmeter%\`.* TO '$AUTH_USER'@'$HOST' WITH GRANT OPTION;
SQL
