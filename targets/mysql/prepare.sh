# Give this start its own copy of the data, and accounts with the generated password.
# The server sets up the accounts before it answers anyone. Root can use the private socket only.
set -eu

cp -R data "$SCRATCH_DIR/data"
cat > "$SCRATCH_DIR/accounts.sql" <<SQL
ALTER USER 'root'@'localhost' IDENTIFIED BY '$AUTH_PASSWORD';
CREATE USER '$AUTH_USER'@'$HOST' IDENTIFIED BY '$AUTH_PASSWORD';
GRANT SELECT ON stackmeter.* TO '$AUTH_USER'@'$HOST';
SQL
