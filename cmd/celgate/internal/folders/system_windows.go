package folders

import "golang.org/x/sys/windows"

// systemConfig asks Windows rather than %ProgramData%, which any process can set.
func systemConfig() (string, error) {
	return windows.KnownFolderPath(windows.FOLDERID_ProgramData, windows.KF_FLAG_DEFAULT)
}
