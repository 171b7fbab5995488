package main

import (
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"log"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

//go:embed table.html
var tableSource string

var table = template.Must(template.New("table").Parse(tableSource))

type greeting struct {
	Message string `json:"message"`
}

type term struct {
	N     int `json:"n"`
	Value int `json:"value"`
}

func routes(page []byte, records *store) http.Handler {
	mux := http.NewServeMux()

	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})

	mux.HandleFunc("GET /page", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Write(page)
	})

	mux.HandleFunc("GET /json", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, greeting{"Hello, World!"})
	})

	mux.Handle("GET /records/{number}", upTo(math.MaxInt32, func(w http.ResponseWriter, r *http.Request, id int) {
		switch found, err := records.find(r.Context(), id); {
		case errors.Is(err, sql.ErrNoRows):
			writeError(w, http.StatusNotFound, "no such record")
		case err != nil:
			fail(w, err)
		default:
			writeJSON(w, http.StatusOK, found)
		}
	}))

	mux.Handle("GET /table/{number}", upTo(1000, func(w http.ResponseWriter, r *http.Request, rows int) {
		found, err := records.first(r.Context(), rows)
		if err != nil {
			fail(w, err)
			return
		}
		slices.SortFunc(found, func(a, b record) int { return strings.Compare(a.Code, b.Code) })
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if err := table.Execute(w, found); err != nil {
			log.Print(err)
		}
	}))

	mux.Handle("GET /fibonacci/{number}", upTo(40, func(w http.ResponseWriter, _ *http.Request, n int) {
		writeJSON(w, http.StatusOK, term{n, fibonacci(n)})
	}))

	return mux
}

// upTo hands the path's whole number to handle, or answers 400.
func upTo(most uint64, handle func(http.ResponseWriter, *http.Request, int)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text := r.PathValue("number")
		number, err := strconv.ParseUint(text, 10, 64)
		if err != nil || len(text) > 10 || number > most {
			writeError(w, http.StatusBadRequest, fmt.Sprintf("expected a whole number from 0 to %d", most))
			return
		}
		handle(w, r, int(number))
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	w.Write(body)
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}

func fail(w http.ResponseWriter, err error) {
	if !errors.Is(err, context.Canceled) { // a client that hangs up is no fault of the server's
		log.Print(err)
	}
	writeError(w, http.StatusInternalServerError, "internal error")
}

// fibonacci is slow on purpose: every target does the same work.
func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}
