package csv_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/pangolin-ml/pangolin/io/csv"
)

func ExampleReader() {
	r, err := csv.NewReader(strings.NewReader("Boiler log\n\nvalve;bar\nV1;1,5\nV2;2,25\n"), csv.Dialect{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Names())
	for err = r.Next(); err == nil; err = r.Next() {
		pressure, err := r.Number(1)
		fmt.Println(r.Text(0), pressure, err)
	}
	fmt.Println(err, r.Notes())
	// Output:
	// [valve bar]
	// V1 1.5 <nil>
	// V2 2.25 <nil>
	// EOF [skipped the text above line 3, where the table starts]
}
