package shape

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// CheckSetting refuses a name=value that [WithConstant] would store as text, if it was surely meant as a formula or
// a number. The products of tree, which may be nil, tell MET_pt/2 from mc/2018.
//
// It is for what a user asks now. A setting that an output records has to be repeated as it is.
func CheckSetting(setting string, tree *schema.Tree) error {
	name, text, _ := strings.Cut(setting, "=")
	text = strings.TrimSpace(text)
	kind, _, err := parseConstant(text)
	if err != nil || kind != schema.String || isQuoted(text) {
		return err
	}
	remedy := fmt.Sprintf(`to store it as text, put it in quotes of its own: '%s="%s"'`, name, text)
	switch {
	case nearNumber.MatchString(text):
		return fmt.Errorf("%s is not a decimal number such as 1500, -1.5 or 1.5e3; %s", text, remedy)
	case isFormula(text, tree):
		return fmt.Errorf("%s looks like a formula, but only a constant can be set; %s", text, remedy)
	}
	return nil
}

// nearNumber leaves alone the names of eras, channels and versions, such as 2018E, 4e and 1.2.3.
var nearNumber = regexp.MustCompile(`^[-+]?(` + strings.Join([]string{
	`\d[\d.]*(,\d[\d.]*)+([eE][-+]?\d+)?`, // a decimal comma, or commas between thousands
	`\d{1,3}([ '_]\d{3})+(\.\d*)?`,        // other marks between thousands
	`0[xX][[:xdigit:]]*`,
	`\d*\.\d+[eEfF]|[\d.]+[eE][-+]`, // half an exponent, or C's suffix
	`[\d.]+[eE][-+]?\d+[fF]`,        // C's suffix after an exponent
	`\d*\.\d+[dD][-+]?\d+`,          // Fortran's exponent
	`[\d.]+ ?%`,
	`−[\d.]+([eE][-+−]?\d+)?|[\d.]+[eE]−\d+`, // the minus sign of a typeset page
}, "|") + `)$`)

var (
	// formulaSyntax is what names do not have: calls, indices, products, powers, comparisons and logic.
	formulaSyntax = regexp.MustCompile(`\w[(\[]|[*^<]|[^-]>|[=!]=|&&|\|\||^[a-z] ?\+ ?[a-z]$`)
	date          = regexp.MustCompile(`^(19|20)\d\d((-\d+)+|/\d\d/\d\d)$`)
	// operand matches a number, even one with a sign in its exponent, or else a word.
	operand = regexp.MustCompile(`[\d.]+[eE][-+]\d+|[^-+/%() ]+`)
)

// isFormula has to look at the operands of + - and /, which also join the words of W+jets, HT-600 and mc/2018.
func isFormula(text string, tree *schema.Tree) bool {
	if formulaSyntax.MatchString(text) {
		return true
	}
	if date.MatchString(text) || !strings.ContainsAny(text, "+-/%(") || strings.HasPrefix(text, "/") {
		return false
	}
	operands := operand.FindAllString(text, -1)
	values := 0
	for _, word := range operands {
		if isValue(word, tree) {
			values++
		}
	}
	isSum := len(operands) > 1 && strings.Contains(text, "+")
	return values > 0 && (values == len(operands) || isSum)
}

// isValue reports whether a word is a number or names a product.
func isValue(word string, tree *schema.Tree) bool {
	if _, err := ParseNumber(word, schema.Float64); err == nil {
		return true
	}
	return tree != nil && slices.ContainsFunc(tree.Products, func(p schema.Product) bool { return p.Name == word })
}
