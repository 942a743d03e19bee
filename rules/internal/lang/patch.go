package lang

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/celgate/celgate/rules/internal/patch"
)

// patchMembers are the helpers with which `writes` names the files of a patch.
func patchMembers() []*member {
	paths := function(types.StringType, "patch_paths", nil, stringsType, patchPaths)
	paths.signatures = append(paths.signatures, params(types.IntType))
	return []*member{
		paths,
		function(types.StringType, "is_patch", nil, types.BoolType, func(args ...ref.Val) ref.Val {
			return types.Bool(!types.IsError(patchPaths(args...)))
		}),
	}
}

// patchPaths takes the text and, optionally, how many folders to strip from its names.
func patchPaths(args ...ref.Val) ref.Val {
	strip := patch.GitPrefixes
	if len(args) > 1 {
		strip = int(args[1].(types.Int))
	}
	paths, err := patch.Paths(goString(args[0]), strip)
	if err != nil {
		return types.WrapErr(err)
	}
	return stringList(paths)
}
