package cli_test

import (
	"strings"
	"testing"
)

func TestRenderFollowsAllThatDecidesWhatAClusterGets(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {namespace: shop, name: cart}}"
	blue := appDocuments("", "colour: blue")
	classified := appDocuments("clusterSelector: {matchLabels: {kind: shop}}, ", "colour: blue") + libDocument("Classifier", "name: shops",
		"spec: {classifierLabels: [{key: kind, value: shop}], deployedResourceConstraint: {resourceSelectors: [{group: '', version: v1, kind: Service}]}}")
	inSet := libDocument("ClusterSet", "name: one", "spec: {maxReplicas: 1, clusterSelector: {matchLabels: {env: prod}}}") + appDocuments("setRefs: [one], ", "colour: blue")
	local := profileDocument("first", "clusterSelector: {}") + sourceDocument("hub", settingsDocument("for-{{ .Cluster.metadata.name }}", "a: b")) + sourceDocument("app", settingsDocument("settings", "colour: blue")) +
		profileDocument("app", "dependsOn: [first], policyRefs: [{kind: ConfigMap, namespace: default, name: hub, deploymentType: Local}, {kind: ConfigMap, namespace: default, name: app}]")
	generated := strings.Replace(serviceTrigger(settingsDocument("{{ .Resource.metadata.name }}", "a: b")), policyRefsTo("expose"),
		"configMapGenerator: [{namespace: default, name: expose, nameFormat: made}], policyRefs: [{kind: ConfigMap, namespace: projectsveltos, name: made}]", 1)
	tenant := sourceDocument("roles", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: apps, name: shop}}") +
		libDocument("RoleRequest", "name: shop", "spec: {clusterSelector: {matchLabels: {zone: z0}}, serviceAccountNamespace: default, serviceAccountName: shop, roleRefs: [{kind: ConfigMap, namespace: default, name: roles}]}") +
		strings.Replace(blue, "{name: app}", "{name: app, labels: {projectsveltos.io/serviceaccount-namespace: default, projectsveltos.io/serviceaccount-name: shop}}", 1)
	withheld := withheldLogin()
	for name, tc := range map[string]struct {
		files, flags    string
		status          int
		present, absent string
	}{
		"a profile":                   {blue, "", 0, "# ClusterProfile app: ConfigMap default/app, key content\napiVersion: v1\ndata:\n  colour: blue", "Warning"},
		"as a List":                   {blue, "-o json", 0, `"kind": "List"`, "#"},
		"a profile of a profile":      {profileDocument("root", onManagement+policyRefsTo("root")) + sourceDocument("root", blue), "", 0, "colour: blue", "ClusterProfile root"},
		"the Remote after the Local":  {local, "", 0, "colour: blue", "for-edge"},
		"the Local of all clusters":   {local, "--cluster mgmt/mgmt", 0, "for-edge-2", "colour"},
		"a set's member":              {inSet, "", 0, "colour: blue", "Warning"},
		"a set's spare":               {inSet, "--cluster fleet/edge-2", 0, "", "colour"},
		"a Classifier":                {classified, "--objects fleet/edge-1=@/live.yaml", 0, "colour: blue", "Unknown"},
		"a Classifier without a look": {classified, "", 0, "Unknown: Classifier shops", "colour"},
		"an event":                    {serviceTrigger(settingsDocument("for-{{ .Resource.metadata.name }}", "a: b")), "--objects fleet/edge-1=@/live.yaml", 0, "name: for-cart", "Unknown"},
		"an event of an add-on": {serviceTrigger(settingsDocument("for-{{ .Resource.metadata.name }}", "a: b")) + profileDocument("app", policyRefsTo("app")) +
			sourceDocument("app", strings.Replace(service, "cart", "own", 1)), "--objects fleet/edge-1=@/live.yaml", 0, "name: for-own", "Unknown"},
		"a trigger that feeds itself":  {serviceTrigger(strings.Replace(service, "cart", "'{{ .Resource.metadata.name }}x'", 1)), "--objects fleet/edge-1=@/live.yaml", 1, "feeds itself", "cartxx\n"},
		"generator output":             {generated, "--objects fleet/edge-1=@/live.yaml", 0, "name: cart", "Error"},
		"a tenant's roles":             {tenant, "", 0, "kind: RoleBinding", "Error"},
		"a tenant's profile":           {tenant + secretDocument("login", "password", "hunter2") + profileDocument("other", readsLogin+policyRefsTo("roles")+", tier: 1"), "", 0, "colour: blue", "(secret)"},
		"a tenant without roles":       {tenant, "--cluster fleet/edge-2", 1, "RoleRequest", "colour"},
		"a chart":                      {profileDocument("web", chartSpec("1.x", "values: 'who: {{ .Cluster.metadata.name }}'")), "", 0, "kind: HelmRelease", "ConfigMap"},
		"a chart's objects":            {profileDocument("web", chartSpec("1.x", "values: 'who: {{ .Cluster.metadata.name }}'")), "--expand-charts --charts @/charts", 0, "who: edge-1 on v1.33.0", "HelmRelease"},
		"a remote URL":                 {profileDocument("app", "policyRefs: [{remoteURL: {url: 'https://example.com/a.yaml'}}]"), "", 0, "--network", "Error"},
		"a secret":                     {secretDocument("login", "password", "hunter2") + appDocuments(readsLogin, "a: {{ "+password+" | b64dec }}"), "", 0, "a: (secret)", "hunter2"},
		"a secret that is not watched": {secretDocument("login", "password", "hunter2") + appDocuments(strings.Replace(readsLogin, "identifier:", "watchFields: [type], identifier:", 1), "a: {{ "+password+" | b64dec }}"), "", 0, "a: (secret)", "hunter2"},
		"a secret on request":          {secretDocument("login", "password", "hunter2") + appDocuments(readsLogin, "a: {{ "+password+" | b64dec }}"), "--show-secrets", 0, "a: hunter2", "(secret)"},
		"a withheld secret":            {withheld + appDocuments(readsLogin, "a: {{ "+password+" | b64dec }}", "b: c"), "--show-secrets", 0, "a: (unknown)\n  b: c", "Error"},
		"a withheld source":            {withheld + profileDocument("app", "policyRefs: [{kind: Secret, namespace: default, name: login}]"), "", 0, "Unknown: ClusterProfile app: the values of Secret default/login are withheld", "Error"},
		"a status that is not there":   {libDocument("SveltosCluster", "namespace: fleet, name: new, labels: {env: prod}", "") + appDocuments("", "a: {{ .Cluster.status.version }}"), "--cluster fleet/new", 0, "Unknown: ClusterProfile app", "Error"},
		"a template's error":           {appDocuments("", "a: {{ .Cluster.nope }}"), "", 1, "Error: ClusterProfile app: ConfigMap default/app", "kind:"},
		"no such cluster":              {blue, "--cluster edge-1", 1, "did you mean fleet/edge-1?", "colour"},
		"a cluster of Cluster API":     {blue + "---\n{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {namespace: capi, name: one, labels: {env: prod}}}", "--cluster capi/one", 0, "colour: blue", "Error"},
		"a later snapshot":             {strings.Replace(blue, "{name: app}", "{name: app, annotations: {pennant.dev/snapshot: '2'}}", 1), "", 1, "upgrade pennant", "colour"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, map[string]string{"fleet/clusters.yaml": prodClusters(2), "fleet/all.yaml": tc.files, "live.yaml": service})
			w.write(webChart("charts/web", "1.2.0", settingsDocument("web", "who: {{ .Values.who }} on {{ .Capabilities.KubeVersion.Version }}")))
			stdout, stderr := w.run(tc.status, "render -f @/fleet --cluster fleet/edge-1 "+tc.flags)
			expectText(t, stdout+stderr, []string{tc.present}, []string{tc.absent})
		})
	}
}
