// This program is what sizes are measured against.
package main

import "fmt"

func main() { fmt.Println("hello") }
