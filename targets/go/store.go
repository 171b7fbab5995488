package main

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"
)

const selectRecords = "SELECT id, code, name, city, quantity FROM records"

type record struct {
	ID       int    `json:"id"`
	Code     string `json:"code"`
	Name     string `json:"name"`
	City     string `json:"city"`
	Quantity int    `json:"quantity"`
}

// A store reads the records table over a pool of connections.
type store struct {
	byID, upToID *sql.Stmt
}

func openStore() (*store, error) {
	poolSize, err := strconv.Atoi(os.Getenv("DB_POOL_SIZE"))
	if err != nil {
		return nil, fmt.Errorf("DB_POOL_SIZE: %w", err)
	}
	config := mysql.NewConfig()
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(os.Getenv("DB_HOST"), os.Getenv("DB_PORT"))
	config.DBName = os.Getenv("DB_NAME")
	config.User = os.Getenv("DB_USER")
	config.Passwd = os.Getenv("DB_PASSWORD")
	config.Timeout = 10 * time.Second
	config.ReadTimeout = 10 * time.Second
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(poolSize)
	pool.SetMaxIdleConns(poolSize)

	var s store
	if s.byID, err = pool.Prepare(selectRecords + " WHERE id = ?"); err != nil {
		return nil, err
	}
	if s.upToID, err = pool.Prepare(selectRecords + " WHERE id <= ?"); err != nil {
		return nil, err
	}
	return &s, nil
}

func (s *store) find(ctx context.Context, id int) (record, error) {
	var r record
	err := s.byID.QueryRowContext(ctx, id).Scan(&r.ID, &r.Code, &r.Name, &r.City, &r.Quantity)
	return r, err
}

func (s *store) first(ctx context.Context, count int) ([]record, error) {
	rows, err := s.upToID.QueryContext(ctx, count)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var records []record
	for rows.Next() {
		var r record
		if err := rows.Scan(&r.ID, &r.Code, &r.Name, &r.City, &r.Quantity); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, rows.Err()
}
