package formats

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mcl-lang/mcl/internal/data"
)

const workbookFile = "workbook"

// Workbook is an open Excel workbook, in the format of ECMA-376. It is a [data.Workbook].
type Workbook struct {
	file   *excelize.File
	sheets []data.Sheet
	texts  [][]byte // the shared strings
	styles []timeFormat

	from1904 bool // days count from 1904, not from 1900
	// uncomputed is set if the writer asks for all formulas to be computed on loading. One that cannot compute them
	// itself, such as XlsxWriter, stores 0 for each.
	uncomputed bool
}

func openWorkbook(whole *io.SectionReader) (w *Workbook, err error) {
	defer catchDamage(workbookFile, &err)
	if err := checkArchive(whole); err != nil {
		return nil, err
	}
	// With equal limits, excelize makes no temporary files.
	file, err := excelize.OpenReader(whole, excelize.Options{UnzipSizeLimit: maxHeld, UnzipXMLSizeLimit: maxHeld})
	if err != nil {
		return nil, damaged(workbookFile, err)
	}
	w = &Workbook{file: file, styles: timeFormats(file)}
	if err := w.readIndex(); err != nil {
		return nil, damaged(workbookFile, err)
	}
	return w, nil
}

// checkArchive makes sure that a zip archive is a workbook and is whole, since excelize ignores the checksums.
func checkArchive(whole *io.SectionReader) error {
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return damaged("workbook or zip archive", err)
	}
	parts, left := map[string]bool{}, uint64(maxHeld)
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return fmt.Errorf("it expands to more than the limit of %d GB; save the table as CSV or Parquet",
				maxHeld>>30)
		}
		left -= part.UncompressedSize64
		parts[strings.ReplaceAll(part.Name, `\`, "/")] = true
	}
	switch {
	case parts["xl/workbook.bin"]:
		return errors.New("this is a binary .xlsb workbook; save it as .xlsx")
	case parts["mimetype"] && parts["content.xml"]:
		return errors.New("this is an OpenDocument file, such as .ods; save it as .xlsx")
	case !parts["xl/workbook.xml"]:
		return errors.New("this is a zip archive, and no Excel workbook; unpack it")
	}
	for _, part := range archive.File {
		content, err := part.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, content)
		}
		if err != nil {
			return damaged(workbookFile, err)
		}
	}
	return nil
}

// readIndex finds the sheets, and what they have in common.
func (w *Workbook) readIndex() error {
	properties, err := w.file.GetWorkbookProps()
	if err != nil {
		return err
	}
	calculation, err := w.file.GetCalcProps()
	if err != nil {
		return err
	}
	w.from1904 = properties.Date1904 != nil && *properties.Date1904
	w.uncomputed = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad

	var index struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	if err := w.part("_rels/workbook.xml.rels").Decode(&index); err != nil {
		return err
	}
	worksheets := map[string]string{}
	for _, link := range index.Links {
		switch path.Base(link.Type) {
		case "worksheet":
			worksheets[link.ID] = link.Target
		case "sharedStrings":
			if err := w.readTexts(link.Target); err != nil {
				return err
			}
		}
	}
	for _, sheet := range w.file.WorkBook.Sheets.Sheet {
		if target, ok := worksheets[sheet.ID]; ok { // others are charts
			read := func(ctx context.Context, most int) ([]data.SheetRow, error) {
				return w.readSheet(ctx, target, most)
			}
			hidden := sheet.State != "" && sheet.State != "visible"
			w.sheets = append(w.sheets, data.Sheet{Name: sheet.Name, Hidden: hidden, Read: read})
		}
	}
	return nil
}

// part returns the XML that the workbook links to. If that is absent, its first token is io.EOF.
func (w *Workbook) part(target string) *xml.Decoder {
	if !path.IsAbs(target) {
		target = path.Join("/xl", target)
	}
	var content []byte
	w.file.Pkg.Range(func(name, stored any) bool {
		if strings.EqualFold(name.(string), target[1:]) {
			content = stored.([]byte)
		}
		return content == nil
	})
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = w.file.CharsetReader
	return decoder
}

func (w *Workbook) readTexts(target string) error {
	var table struct {
		Items []richText `xml:"si"`
	}
	if err := w.part(target).Decode(&table); err != nil {
		return err
	}
	for _, item := range table.Items {
		w.texts = append(w.texts, item.text())
	}
	return nil
}

// Sheets lists the sheets that have cells, in their order.
func (w *Workbook) Sheets() []data.Sheet { return w.sheets }

// Select leaves the workbook with only the named sheet, even if that was hidden. As in Excel, case does not matter.
func (w *Workbook) Select(name string) error {
	var names []string
	for _, sheet := range w.sheets {
		if strings.EqualFold(sheet.Name, name) {
			sheet.Hidden = false
			w.sheets = []data.Sheet{sheet}
			return nil
		}
		names = append(names, sheet.Name)
	}
	return fmt.Errorf("the workbook has no sheet %q: it has %q", name, names)
}
