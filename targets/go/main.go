// The routes, on Go's standard library.
package main

import (
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
)

func main() {
	page, err := os.ReadFile(filepath.Join(os.Getenv("DATA_DIR"), "page.html"))
	if err != nil {
		log.Fatal(err)
	}
	records, err := openStore()
	if err != nil {
		log.Fatal(err)
	}
	// Go asks for the largest backlog that the system allows, and keeps idle connections open.
	address := net.JoinHostPort(os.Getenv("HOST"), os.Getenv("PORT"))
	log.Fatal(http.ListenAndServe(address, routes(page, records)))
}
